"""A certificate that nobody trusts, for a server on loopback."""

import shlex
import ssl
import subprocess


def self_signed(folder, alternative_names="IP:127.0.0.1,DNS:localhost"):
    """Return a server's context. The certificate is `certificate.pem` in `folder`."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    make = shlex.split("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost")
    if alternative_names:
        make += ["-addext", f"subjectAltName={alternative_names}"]
    subprocess.run([*make, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    return tls
