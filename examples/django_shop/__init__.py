"""A concierge for a Django project. All of it is in desk.py. In the folder above this one:

    export DJANGO_SETTINGS_MODULE=django_shop.settings
    python -m django migrate --run-syncdb
    python -m django createsuperuser

On WSGI, run these two behind the nginx server block of docs/hosts.md:

    gunicorn django_shop.wsgi
    frontdesk serve django_shop.desk

On ASGI, one process does both:

    uvicorn django_shop.asgi:application

Then sign in at /admin/login/?next=/desk/.
"""
