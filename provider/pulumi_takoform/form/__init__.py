"""The rules of the Forms, with no I/O. The provider, the plan check and the host all call these."""
