from nutq.cli import main

main()
