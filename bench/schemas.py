"""The schema of each workload, used to declare types to peers and to check their tables."""

from collections.abc import Callable
from typing import Any

from bench import rows

Schema = dict[str, Any]  # Column name to a type name, a nested Schema, or a list of one of these.


def columns(text: str) -> Schema:
    return dict(column.split(":") for column in text.split())


ITEM = {
    "sku": "str",
    "price": columns("amount:float currency:str"),
    "tags": ["str"],
    "sizes": ["int"],
}
SCHEMAS: dict[str, Schema] = {
    "crystal": columns(
        """amount:float id:int date:time sku:str description:str quantity:int price:float
        tax:float discount:float note:str Text20:str"""
    ),
    "posts": columns(
        """Id:int PostTypeId:int ParentId:int AcceptedAnswerId:int CreationDate:time Score:int
        ViewCount:int Body:str OwnerUserId:int LastEditorUserId:int LastEditDate:time
        LastActivityDate:time Title:str Tags:str AnswerCount:int CommentCount:int
        FavoriteCount:int ClosedDate:time ContentLicense:str"""
    ),
    "orders": columns(
        """id:int customer_id:int customer:str order_date:date status:str product:str
        quantity:int price:float discount:float city:str country:str shipped_at:time note:str"""
    ),
    "trips": columns(
        """trip_id:int vendor:str pickup_at:time dropoff_at:time passenger_count:int
        trip_distance:float rate_code:int store_and_fwd:str pickup_zone:int dropoff_zone:int
        payment_type:str fare_amount:float extra:float mta_tax:float tip_amount:float
        tolls_amount:float congestion_surcharge:float total_amount:float"""
    ),
    "reviews": columns(
        """review_id:int product_id:str reviewer:str rating:int helpful_votes:int verified:bool
        posted_on:date title:str text:str"""
    ),
    "events": {
        **columns(
            """id:int ts:time type:str user_id:int session:str path:str status:int
            duration_ms:float logged_in:bool"""
        ),
        "geo": columns("country:str city:str lat:float"),
        **columns("agent:str referrer:str amount:float message:str"),
    },
    "access": columns(
        """host:str ident:str user:str time:time request:str method:str path:str protocol:str
        status:int size:int referer:str user_agent:str"""
    ),
    "sparse": {"id": "int", **rows.SPARSE_COLUMNS},
    "nested": {
        "id": "int",
        "customer": {
            "name": "str",
            "address": {"city": "str", "geo": columns("lat:float lon:float")},
        },
        "order": {"shipments": [{"carrier": "str", "items": [ITEM]}]},
    },
    "floats": {"id": "int", **dict.fromkeys(rows.FLOAT_COLUMNS, "float")},
    "multilingual": columns("id:int author:str title:str text:str"),
}
SCHEMAS["respelled"] = {
    name if name == "id" else rows.long_name(name): kind for name, kind in SCHEMAS["orders"].items()
}
SCHEMAS["shuffled"] = SCHEMAS["posts"]
SCHEMAS["files"] = SCHEMAS["whitespace"] = SCHEMAS["fixed"] = SCHEMAS["trips"]

# The column tested, the value that 1% of rows hold, and the columns kept.
FILTERS = {
    "trips": ("payment_type", "dispute", ["trip_id", "pickup_at", "total_amount"]),
    "events": ("type", "purchase", ["id", "ts", "amount"]),
}

# Each keeps about 1% of the rows. crxml can only test for equality, and calls this column Field6.
SELECTIVE_FILTERS = {
    "crystal": "t.quantity = 8",
    "orders": "customer_id <= 5000",
    "posts": "Score = 7",
    "events": "type = 'purchase'",
}
CRXML_FILTER = {"field": "Field6", "op": "==", "value": "8"}


def translate(schema: Schema, types: dict[str, Any], struct: Callable, list_of: Callable) -> Schema:
    """Spells a schema in one library's types."""

    def spell(kind: Any) -> Any:
        if isinstance(kind, dict):
            return struct(translate(kind, types, struct, list_of))
        return list_of(spell(kind[0])) if isinstance(kind, list) else types[kind]

    return {name: spell(kind) for name, kind in schema.items()}


def arrow_schema(schema: Schema) -> Any:
    import pyarrow as pa

    types = {
        "int": pa.int64(), "float": pa.float64(), "str": pa.string(),
        "bool": pa.bool_(), "date": pa.date32(), "time": pa.timestamp("us"),
    }  # fmt: skip
    return pa.schema(translate(schema, types, pa.struct, pa.list_))
