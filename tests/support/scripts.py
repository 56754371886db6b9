"""Documents for `scripted_child`."""

import psutil

from tests.support.hubs import eventually


def script(*lines):
    return "\n".join(lines) + "\n"


async def reached(marker):
    """The process that is waiting for the marker."""

    async def pid():
        file = marker.with_name(f"{marker.name}.pid")
        return file.exists() and file.read_text()

    return psutil.Process(int(await eventually(pid)))
