"""Reading a host's database: pooled, read-only and within a deadline."""

from frontdesk.slices.sql.slice import sql_slice as sql_slice
