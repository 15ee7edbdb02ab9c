from django.core.wsgi import get_wsgi_application

from zorlek.site.startup import set_up_django

set_up_django()
application = get_wsgi_application()
# Load the views before gunicorn forks, or each worker's first visitor would wait for them.
import zorlek.urls  # noqa: E402, F401
