from elmolex.cli.main import app

app(prog_name="elmolex")
