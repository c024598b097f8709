"""Django's own login and groups, and its models as datasets."""

from django_shop.models import Order
from frontdesk import Field, SliceContext, sql_dataset
from frontdesk.hosts.django import DjangoDesk

desk = DjangoDesk()


def own_orders(ctx: SliceContext):
    return Order.objects.filter(seller_id=ctx.actor.id).values("id", "day", "total")


desk.add_slice(
    sql_dataset(
        "my_orders",
        description="One row for each order that this user has sold.",
        sql=own_orders,
        fields={"total": Field(format="money")},
        href="/admin/django_shop/order/",
    )
)
desk.add_slice(
    sql_dataset(
        "all_orders",
        description="One row for each order of the whole shop.",
        sql=lambda ctx: Order.objects.values("id", "day", "total"),
        measures={"revenue": Field(formula="sum(total)", format="money")},
        role="finance",
    )
)
