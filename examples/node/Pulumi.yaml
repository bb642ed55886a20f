name: node-route
runtime: python
description: A plain route in Node, called every morning
