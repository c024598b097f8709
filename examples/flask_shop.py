"""A concierge for a Flask app. In this folder, behind the nginx server block of docs/hosts.md:

export SECRET_KEY=$(openssl rand -hex 32)
flask --app flask_shop add-user manager --group finance
gunicorn flask_shop:app
frontdesk serve flask_shop
"""

import os
from datetime import date
from decimal import Decimal

import click
from flask import Flask, redirect, request
from flask_login import LoginManager, UserMixin, current_user, login_required, login_user
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy import JSON, ForeignKey, Numeric, select
from sqlalchemy.orm import Mapped, mapped_column
from werkzeug.security import check_password_hash, generate_password_hash

from frontdesk import Actor, Field, SliceContext, sql_dataset
from frontdesk.hosts.flask import FlaskDesk

app = Flask(__name__)
app.secret_key = os.environ["SECRET_KEY"]
app.config["SQLALCHEMY_DATABASE_URI"] = os.environ.get("DATABASE_URL", "sqlite:///shop.sqlite")
db = SQLAlchemy(app)
logins = LoginManager(app)
logins.login_view = "log_in"


class User(UserMixin, db.Model):
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]
    groups: Mapped[list[str]] = mapped_column(JSON)


class Order(db.Model):
    id: Mapped[int] = mapped_column(primary_key=True)
    seller_id: Mapped[int] = mapped_column(ForeignKey(User.id))
    day: Mapped[date]
    total: Mapped[Decimal] = mapped_column(Numeric(10, 2))


@logins.user_loader
def load_user(id: str) -> User | None:
    return db.session.get(User, int(id))


@app.cli.command()
@click.argument("name")
@click.option("--group", multiple=True)
@click.password_option()
def add_user(name: str, group: tuple[str, ...], password: str) -> None:
    """Add a user who has sold one order."""
    db.create_all()
    user = User(name=name, password_hash=generate_password_hash(password), groups=group)
    db.session.add(user)
    db.session.flush()
    db.session.add(Order(seller_id=user.id, day=date.today(), total=Decimal("980.50")))
    db.session.commit()


@app.route("/login", methods=["GET", "POST"])
def log_in():
    user = db.session.scalar(select(User).filter_by(name=request.form.get("name")))
    if user and check_password_hash(user.password_hash, request.form["password"]):
        login_user(user)
        return redirect("/")
    return """<form method="post">
        <input name="name"> <input name="password" type="password"> <button>Log in</button>
    </form>"""


@app.get("/")
@login_required
def home():
    return '<script src="/desk/embed.js"></script><frontdesk-chat open></frontdesk-chat>'


# From here on is all that Frontdesk needs.


def current_actor() -> Actor | None:
    if not current_user.is_authenticated:
        return None
    return Actor(str(current_user.id), name=current_user.name, roles=current_user.groups)


def orders_of(ctx: SliceContext):
    orders = select(Order.id, Order.day, Order.total)
    if "finance" in ctx.actor.roles:
        return orders
    return orders.where(Order.seller_id == int(ctx.actor.id))


desk = FlaskDesk(app, current_actor)
with app.app_context():
    engine = db.engine

desk.add_slice(
    sql_dataset(
        "orders",
        description="One row for each order: the user's own, or for finance the whole shop's.",
        database=engine,
        sql=orders_of,
        fields={"total": Field(format="money")},
    )
)


@desk.slice(role="finance")
def staff_count(ctx: SliceContext) -> str:
    """How many people work in the shop."""
    return f"{db.session.query(User).count()} people."
