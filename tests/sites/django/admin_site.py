"""Django's own admin in one file. Usage: admin_site.py DATABASE (serve PORT | sql QUERY)"""

import json
import os
import random
import sys
import time

import django
from django.conf import settings

database, action, argument = sys.argv[1:]


def slowly(get_response):
    """While a file beside the database names a time in seconds, each page takes up to that long."""

    def respond(request):
        if os.path.exists(database + ".slow"):
            with open(database + ".slow") as file:
                time.sleep(random.random() ** 3 * float(file.read()))
        return get_response(request)

    return respond


settings.configure(
    DEBUG=True,
    SECRET_KEY="for tests only",
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": database}},
    INSTALLED_APPS=[
        f"django.contrib.{app}" for app in ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
    ],
    MIDDLEWARE=[
        f"{__name__}.slowly",
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ],
    # The default hasher is slow on purpose, which would drown what the benchmark measures.
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
)
django.setup()

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.urls import path

urlpatterns = [path("admin/", admin.site.urls)]

if action == "serve":
    call_command("migrate", verbosity=0)
    User.objects.create_superuser("root", password=os.environ["ADMIN_PASSWORD"])
    User.objects.bulk_create(User(username=f"user{n}", email=f"user{n}@example.test") for n in range(1, 300))
    call_command("runserver", f"127.0.0.1:{argument}", use_reloader=False)
else:
    with connection.cursor() as cursor:
        print(json.dumps(cursor.execute(argument).fetchall()))
