"""An unofficial L-rating: three hours replayed, and then the busiest ten minutes in real time."""

import os

from measure import print_table
from nats_rig import answer_times, reports_a_second, traffic

LONG = True
STAGES = "ldvtoll ! ldvtoll role=accounts"
HOURS = 10_800
BUSIEST = 600
REPLAYED = 8
RATING = int(os.environ.get("LDV_EXPRESSWAYS", 512))


def run() -> None:
    done = dict(answer_times(traffic(REPLAYED, 0, HOURS), STAGES))
    begins = min(second for second in done if second >= HOURS - BUSIEST)
    speed = (max(done) - begins) / (done[max(done)] - done[begins])
    print(f"{REPLAYED} expressways replay their busiest ten minutes at {speed:.0f} times real time,"
          f" which suggests a rating of up to {REPLAYED * speed:.0f}.", flush=True)

    start = HOURS - BUSIEST
    late = {second: came - (second - start)
            for second, came in answer_times(traffic(RATING, start, BUSIEST, speed=1), STAGES)}
    delays = sorted(late.values())
    print_table([f"{RATING} expressways in real time", "Measured", "Limit"], [
        ["Reports a second, at the end", f"{reports_a_second(RATING, HOURS - 1):,}", ""],
        ["Seconds answered", str(len(late)), str(BUSIEST)],
        ["A second's last answer, median", f"{delays[len(delays) // 2]:.2f} s", ""],
        ["A second's last answer, worst", f"{delays[-1]:.2f} s", "5 s"],
    ])
