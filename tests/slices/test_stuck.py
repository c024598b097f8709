import threading

from frontdesk.testing import Call, Together, wait_until
from tests.commands import forked, model_variables
from tests.concierge.host import Host


def test_32_hung_calls_show_in_the_log_the_metrics_and_the_doctor(model, caplog, tmp_path):
    gate = threading.Event()
    settings = {"data_dir": tmp_path / "data", "limits": {"slice_seconds": 0.5}}
    with Host(model="scripted", model_url=model.url, **settings) as host:
        host.callback(gate.set)

        @host.desk.slice()
        def ledger() -> None:
            gate.wait()

        def is_refused():
            script = model.script(Together(*[Call("read_ledger")] * 32), "Sorry.")
            host.user().ask(script.marker)
            return all("not available" in each for each in script.requests[-1].results)

        wait_until(is_refused)
        assert "Slice ledger is stuck" in caplog.text
        metrics = host.admin().get("/metrics").text
        assert 'frontdesk_slice_reads_total{outcome="stuck",slice="ledger"' in metrics
        report = forked("doctor", "--data-dir", settings["data_dir"], **model_variables(model))
    assert (report.returncode, "ledger was stuck" in report.stdout) == (1, True)
