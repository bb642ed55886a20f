name: cloudflare-worker
runtime: python
description: A Cloudflare Worker's scheduled handler, run every Friday
