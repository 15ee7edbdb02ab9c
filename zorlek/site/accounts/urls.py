from django.urls import path

from zorlek.site.accounts import tokens, views

urlpatterns = [
    path("accounts/correct-address/", views.correct_address, name="account-correct-address"),
    path("accounts/data/", views.your_data, name="account-data"),
    path("accounts/data/export/", views.export, name="account-export"),
    path("dashboard/tokens/", tokens.token_page, name="api-tokens"),
    path("dashboard/tokens/<int:pk>/revoke/", tokens.revoke_token, name="api-token-revoke"),
]
