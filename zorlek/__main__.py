from zorlek.cli.main import main

main()
