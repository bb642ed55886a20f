"""Tell people when a trigger starts failing or recovers, and an outside monitor that the host is well."""
