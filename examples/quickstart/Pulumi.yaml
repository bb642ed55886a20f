name: quickstart
runtime: python
description: One service, woken every night and on weekday mornings
