"""LemonLDAP::NG, a real OpenID Connect provider, on loopback. Its demonstration user is dwho, with that password."""

import json
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from tests.support.outside.stand_ins import key
from tests.support.servers.daemons import Daemon, free_ports, listening
from tests.support.services import missing

_PORTAL = Path("/usr/share/lemonldap-ng/portal")
_WITH_ITS_FILES = """
use Plack::Builder; use Plack::App::File; use Lemonldap::NG::Portal::Main;
my $portal = Lemonldap::NG::Portal::Main->run({});
builder { mount "/static" => Plack::App::File->new(root => "%s/htdocs/static")->to_app; mount "/" => $portal };
"""


@contextmanager
def lemonldap(folder, return_to):
    """Gives the arena's settings for it."""
    if not (_PORTAL.exists() and shutil.which("plackup")):
        missing("LemonLDAP::NG (see .ci/run for its Debian packages)")
    (port,) = free_ports(1)
    url = f"http://127.0.0.1:{port}/"
    for name in ("conf", "sessions", "cache"):
        (folder / name).mkdir(parents=True)
    storage = {"Directory": str(folder / "sessions"), "LockDirectory": str(folder / "sessions")}
    client = {"ClientID": "arena", "ClientSecret": "hush", "RedirectUris": return_to, "RequirePKCE": 1}
    client |= {"BypassConsent": 1, "IDTokenSignAlg": "RS256"}
    settings = {
        "cfgNum": 1,
        "cfgDate": 1,
        "locationRules": {},
        "portal": url,
        "domain": "127.0.0.1",
        "key": "for-tests",
        "authentication": "Demo",
        "userDB": "Same",
        "passwordDB": "Null",
        "registerDB": "Null",
        "globalStorage": "Apache::Session::File",
        "globalStorageOptions": storage,
        "persistentStorage": "Apache::Session::File",
        "persistentStorageOptions": storage,
        "localSessionStorage": "Cache::FileCache",
        "localSessionStorageOptions": {"cache_root": str(folder / "cache")},
        "issuerDBOpenIDConnectActivation": 1,
        "oidcServicePrivateKeySig": key("own").as_pem(private=True).decode(),
        "oidcServicePublicKeySig": key("own").as_pem(private=False).decode(),
        "oidcServiceKeyIdSig": "own",
        "oidcRPMetaDataOptions": {"arena": {f"oidcRPMetaDataOptions{name}": value for name, value in client.items()}},
        "oidcRPMetaDataExportedVars": {"arena": {"email": "mail", "name": "cn", "preferred_username": "uid"}},
    }
    (folder / "conf/lmConf-1.json").write_text(json.dumps(settings))
    (folder / "portal.psgi").write_text(_WITH_ITS_FILES % _PORTAL)
    (folder / "portal.ini").write_text(
        f"[all]\nlogger = Lemonldap::NG::Common::Logger::Std\n[configuration]\ntype = File\ndirName = {folder}/conf\n"
        f"[portal]\ntemplateDir = {_PORTAL}/templates\nstaticPrefix = /static\nlanguages = en\n"
    )
    command = ["plackup", "-E", "deployment", "--host", "127.0.0.1", "--port", port, folder / "portal.psgi"]
    daemon = Daemon(command, folder / "log", env=os.environ | {"LLNG_DEFAULTCONFFILE": str(folder / "portal.ini")})
    try:
        daemon.wait_until(lambda: listening(port))
        yield {"issuer": url, "client_id": "arena", "client_secret": "hush"}
    finally:
        daemon.kill()
