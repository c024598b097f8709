from django.contrib import admin
from django.urls import path

from django_shop.models import Order

admin.site.register(Order)
urlpatterns = [path("admin/", admin.site.urls)]
