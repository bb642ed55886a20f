"""Which certificate authorities the host trusts: the machine's, or those of SSL_CERT_FILE and SSL_CERT_DIR."""

import ssl
from typing import NamedTuple


class TrustStore(NamedTuple):
    file: str | None
    folder: str | None


def trust_stores() -> list[TrustStore]:
    """List the places that have authorities. A certificate needs the trust of only one.

    The file and the folder are kept apart. Given both, libcurl parses the whole file again for each connection.
    """
    paths = ssl.get_default_verify_paths()
    stores = [TrustStore(paths.cafile, None), TrustStore(None, paths.capath)]
    return [store for store in stores if any(store)] or stores[:1]
