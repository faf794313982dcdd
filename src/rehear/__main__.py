from rehear.cli import main

main()
