import psycopg
import pytest


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_data_outlives_the_server(postgres, postgres_url, end):
    with psycopg.connect(postgres_url) as connection:
        connection.execute("CREATE TABLE notes AS SELECT 'ÄPFEL' AS note")
    getattr(postgres, end)()
    with pytest.raises(psycopg.OperationalError):
        psycopg.connect(postgres_url)
    postgres.start()
    with psycopg.connect(postgres_url) as connection:
        assert connection.execute("SELECT lower(note) FROM notes").fetchall() == [("äpfel",)]
