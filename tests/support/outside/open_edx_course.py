"""A course of seven around Open edX's LTI views. Only the course, its members and its gradebook are made up here.

Its arguments are a port, the arena's address and a folder.
"""

import sys
from types import SimpleNamespace

import django
from django.conf import settings

PORT, ARENA, FOLDER = sys.argv[1:]
URL = f"http://127.0.0.1:{PORT}"
settings.configure(
    SECRET_KEY="for-tests",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    USE_TZ=True,
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{FOLDER}/open-edx.db"}},
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "config_models", "lti_consumer"],
    MIDDLEWARE=["edx_django_utils.cache.middleware.RequestCacheMiddleware"],
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
    LOGGING={"version": 1, "handlers": {"all": {"class": "logging.StreamHandler"}}, "root": {"handlers": ["all"]}},
    LMS_ROOT_URL=URL,
    PLATFORM_NAME="Open edX",
    USAGE_ID_PATTERN=r"(?P<usage_id>block-v1:[^/]+)",
)
django.setup()
urlpatterns = []


def main():
    from django.core.management import call_command
    from django.http import HttpResponseRedirect, JsonResponse
    from django.urls import include, path
    from lti_consumer import api, models
    from lti_consumer.data import Lti1p3LaunchData
    from lti_consumer.plugin import compat, views
    from opaque_keys.edx.keys import UsageKey

    location, grades = UsageKey.from_string("block-v1:Uni+Games+2027+type@lti_consumer+block@homework"), {}
    members = {
        f"user-{at}": {"id": at, "external_id": f"user-{at}", "name": f"Student {at}", "email": f"s{at}@example.edu"}
        | {"roles": ["student" if at else "staff"]}
        for at in range(7)
    }
    block = SimpleNamespace(
        weight=20,
        display_name="Homework",
        has_score=True,
        is_past_due=lambda: False,
        max_score=lambda: 20,
        scope_ids=SimpleNamespace(usage_id=location),
        set_user_module_score=lambda user, share, most, _: grades.update({user: share * most}),
    )
    compat.load_enough_xblock = compat.load_block_as_user = lambda _: block
    compat.get_user_from_external_user_id = lambda name: name
    compat.get_course_members = lambda _: members
    compat.merge_course_forum_roles = views.LtiNrpsContextMembershipViewSet.attach_external_user_ids = lambda *_: None
    # Its roster has pages only if its address asks for them.
    roster_url = models.get_lti_nrps_context_membership_url
    models.get_lti_nrps_context_membership_url = lambda number: f"{roster_url(number)}?limit=2"

    call_command("migrate", verbosity=0)
    passport = models.Lti1p3Passport.objects.create(lti_1p3_tool_keyset_url=f"{ARENA}/lti/keys")
    tool = models.LtiConfiguration.objects.create(
        version="lti_1p3",
        config_store="CONFIG_ON_DB",
        location=location,
        lti_1p3_passport=passport,
        lti_1p3_oidc_url=f"{ARENA}/lti/login",
        lti_1p3_launch_url=f"{ARENA}/lti/launch",
        lti_advantage_enable_nrps=True,
        lti_advantage_ags_mode="declarative",
    )
    models.CourseAllowPIISharingInLTIFlag.objects.create(course_id=location.course_key, enabled=True)

    def registration(_):
        urls = {"auth_url": "launch/", "token_url": f"token/{passport.passport_id}"}
        urls |= {"keys_url": f"public_keysets/{passport.passport_id}"}
        ids = {"address": URL, "issuer": URL, "client_id": passport.lti_1p3_client_id, "deployments": ["1"]}
        return JsonResponse(ids | {name: f"{URL}/api/lti_consumer/v1/{end}" for name, end in urls.items()})

    def follow(_, user):
        member = members[user]
        data = Lti1p3LaunchData(user, member["roles"][0], tool.config_id, str(location), name=member["name"])
        data.context_id, data.context_title = str(location.course_key), "Games"
        return HttpResponseRedirect(api.get_lti_1p3_launch_start_url(data))

    urlpatterns.extend(
        [
            path("api/", include("lti_consumer.plugin.urls")),
            path("registration", registration),
            path("follow/<user>", follow),
            path("grades", lambda _: JsonResponse(grades)),
        ]
    )
    call_command("runserver", f"127.0.0.1:{PORT}", use_reloader=False, skip_checks=True)


main()
