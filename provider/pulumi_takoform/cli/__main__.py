from pulumi_takoform.cli import main

main()
