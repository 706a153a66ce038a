from quartiles.cli.main import main

main()
