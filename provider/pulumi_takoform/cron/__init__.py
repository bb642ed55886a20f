"""Read cron expressions, say them in words, and find when they fire. Other packages start from `api`.

A cron is written in one of three ways:

- The closed grammar (`closed`): one number or `*` in each field, as the WorkerCronTrigger specification has it.
- The standard grammar (`standard`): five-field cron as people type it, with lists, ranges, steps and names. With a
  zone it also has calendar days, such as `L` for the last day of a month.
- The portable form (`portable`): the part of standard cron that every Takoform host reads in the same way.

All three parse to a `schedule.Cron`. A match is an instant at which a cron fires. `day_fields` has the rule for two day
fields, and `zones.instants_of` the rule for clock changes. The only I/O here is to read the zone rules in `tzdata`.
"""
