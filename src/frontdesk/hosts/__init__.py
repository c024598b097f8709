"""A `Desk` for an application that runs on WSGI, with that application's login and database."""
