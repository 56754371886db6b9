"""`sheaf`, whose workers run the readers of `scripted_child`."""

import os
from functools import partial

from hub.cli import main
from workers.fleet import worker

if __name__ == "__main__":
    # Scripts signal to their tests through files.
    os.environ["SHEAF_CONFINE_WORKERS"] = "false"
    worker.run = partial(worker.run, module="tests.support.scripted_child")
    main()
