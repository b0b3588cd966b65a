from rowmill._command import run

run()
