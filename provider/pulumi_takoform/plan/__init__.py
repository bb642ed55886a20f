"""Judge the output of `pulumi preview --json`.

`preview` reads the bytes. `steps` turns Pulumi's steps into what happens to each trigger and worker. `rules` find the
problems, `ids` names each one, and `accepted` reads the ids that a reviewer has accepted. `judging` makes a `report` of
that, `entries` arranges it for a reader, and `as_text` and `as_markdown` print it.
"""
