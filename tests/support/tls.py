"""A self-signed certificate, for servers on loopback."""

import shutil
import ssl
import subprocess

import pytest


def self_signed(folder, name):
    """A server's TLS context, and the file that makes a client trust it."""
    if not shutil.which("openssl"):
        pytest.skip("openssl makes the certificate")
    making = f"req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=a -addext subjectAltName=DNS:{name}"
    subprocess.run(["openssl", *making.split()], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert", folder / "key")
    return context, folder / "cert"
