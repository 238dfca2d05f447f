"""Plays `systemctl --user restart UNIT` for a Type=notify unit. Node has no datagram Unix sockets."""

import os
import shlex
import socket
import subprocess
import sys

home, runtime = os.environ["HOME"], os.environ["XDG_RUNTIME_DIR"]
address = f"{runtime}/systemd/notify"
# As under systemd, the service inherits nothing from the shell that asked for it.
environment = {"HOME": home, "XDG_RUNTIME_DIR": runtime, "NOTIFY_SOCKET": address}
environment["https_proxy"] = os.environ["https_proxy"]
with open(f"{home}/.config/systemd/user/{sys.argv[1]}", encoding="utf-8") as unit:
    for line in unit:
        key, _, value = line.replace("%%", "%").partition("=")
        if key == "Environment":
            environment.update(word.split("=", 1) for word in shlex.split(value))
        elif key == "ExecStart":
            command = shlex.split(value)

with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notify:
    notify.bind(address)
    notify.settimeout(30)
    nowhere = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    service = subprocess.Popen(command, env=environment, cwd=home, start_new_session=True, **nowhere)
    while b"READY=1" not in notify.recv(4096):
        pass
    os.unlink(address)
with open(f"{runtime}/main-pid", "w", encoding="utf-8") as file:
    file.write(str(service.pid))
