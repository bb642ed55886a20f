name: shop
runtime: python
description: The same jobs in production and for each pull request, where they run only by hand
