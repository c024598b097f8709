"""A concierge in a Django project. All of it is in asgi.py. In the folder above this one:

    export DJANGO_SETTINGS_MODULE=django_shop.settings
    python -m django migrate --run-syncdb
    python -m django createsuperuser
    uvicorn django_shop.asgi:application

Then sign in at http://127.0.0.1:8000/admin/login/?next=/desk/.
"""
