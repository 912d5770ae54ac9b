from ccgctx.cli import main

main()
