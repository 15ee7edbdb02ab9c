from zorlek.sdk.compiled import prefer_compiled

prefer_compiled(__path__)
