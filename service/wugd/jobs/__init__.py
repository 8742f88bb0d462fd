"""Running jobs. Only `workflows` and `worker` import DBOS, and only a worker imports them."""
