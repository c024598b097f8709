from django.conf import settings
from django.db import models


class Order(models.Model):
    seller = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.PROTECT)
    day = models.DateField()
    total = models.DecimalField(max_digits=10, decimal_places=2)
