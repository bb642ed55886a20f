"""Judge the output of `pulumi preview --json`.

`preview` reads the bytes. `steps` turns Pulumi's steps into what happens to each trigger and worker, with `inputs`
for their arguments. `rules` find the problems, `report` collects them, and `as_text` and `as_markdown` print it.
"""
