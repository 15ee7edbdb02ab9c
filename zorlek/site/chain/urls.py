from django.urls import path

from zorlek.site.chain import views

urlpatterns = [
    path("seasons/<slug:slug>/register/", views.register, name="chain-register"),
    path("seasons/<slug:slug>/register/<slug:nonce>/", views.sign, name="chain-sign"),
]
