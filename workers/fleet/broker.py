"""What hubs and workers agree on: the messages, and how Celery is set up to carry them."""

import hashlib
import ssl
from collections.abc import Iterable

from celery import Celery
from pydantic import BaseModel, NonNegativeInt, PositiveInt

from workers.orders import Order

# These end in the version of the messages, so that a worker and a hub of different ones pass each other by.
READ_TASK, DESCRIBE_COMMAND = "sheaf.read.1", "sheaf_describe_1"


class Consignment(BaseModel):
    """An order, with a token that can fetch its blob and report this one attempt."""

    order: Order
    hub: str
    token: str


class Description(BaseModel):
    slots: PositiveInt
    busy: NonNegativeInt
    languages: list[str]


def queue_for(languages: Iterable[str]) -> str:
    """Workers that can do the same share a queue."""
    return "sheaf.units.1." + hashlib.sha256("+".join(sorted(languages)).encode()).hexdigest()[:12]


def connect(url: str) -> Celery:
    app = Celery("sheaf", broker=url, set_as_current=False)
    # Left to itself, Celery would trust any certificate. Options in the URL, such as `ssl_ca_certs`, replace these.
    verified = {
        "rediss": {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True},
        "amqps": {"cert_reqs": ssl.CERT_REQUIRED, "server_hostname": None},
    }
    app.conf.update(
        # These go before a `CELERY_BROKER_URL` that is meant for another application.
        broker_read_url=url,
        broker_write_url=url,
        broker_use_ssl=verified.get(url.partition(":")[0], False),
        accept_content=["json"],
        # Results go to the hub, and the catalog says what is still to do. The broker need remember nothing.
        task_ignore_result=True,
        task_publish_retry=False,
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_prefetch_count_reduction=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": 5, "socket_timeout": 10},
        # Apart from any other application on the same broker.
        control_exchange="sheaf",
    )
    return app
