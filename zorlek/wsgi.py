import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "zorlek.settings")
application = get_wsgi_application()
# Load the views before gunicorn forks, or each worker's first visitor would wait for them.
import_module(settings.ROOT_URLCONF)
