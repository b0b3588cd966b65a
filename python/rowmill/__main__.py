from rowmill._cli.main import run

run()
