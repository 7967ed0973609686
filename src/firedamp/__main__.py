from firedamp.cli.main import main

main()
