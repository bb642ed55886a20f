"""How a resource of this package stands in Pulumi's state. The provider, the plan check and the audit all read it here.

`layout` is the part that we decide: where each input and output is, in each format. `urns` and `resources` are the
parts that Pulumi decides, which are the same in a plan and in a stack's export.
"""
