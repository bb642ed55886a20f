"""Judge `pulumi preview --json`: bytes, to a preview, to changes, to findings, to a report."""
