from django_q.brokers.orm import ORM


class AtMostOnce(ORM):
    """Forgets a task as it hands it out.

    Leases and the timetable bring back unfinished work within a minute. The broker's own retry
    would wait out the cluster's time limit, which for replays is months.
    """

    def dequeue(self) -> list[tuple[None, str]]:
        tasks = super().dequeue() or []
        for task_id, _ in tasks:
            self.delete(task_id)
        return [(None, payload) for _, payload in tasks]
