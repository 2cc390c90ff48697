"""Listing and opening stored replays."""
import os
import shutil

from rig import FAST, WebTest, wait_for


def fight(player, ticks=0, **room):
    """Retreats once the battle is `ticks` old, and returns the first snapshot and the result."""
    first = player.start_battle(**room)
    while ticks and player.expect("delta")["tick"] < ticks:
        pass
    player.send("retreat")
    result = player.expect("result")
    player.send("leave_room")
    player.expect("left")
    return first, result


def listed(player, offset=0):
    player.send("list_replays", offset=offset)
    return player.expect("replays")


class Replays(WebTest):
    def setUp(self):
        self.server = self.serve("match.ticks_per_second=500", "match.countdown_ticks=0", "limits.replay_viewers=2")
        self.player = self.server.player()

    def stored(self, **room):
        name = fight(self.player, **room)[1]["replay"]
        path = self.server.replays / f"{name}.tyr"
        wait_for(path.exists)
        return path

    def test_a_replay_plays_from_the_same_start_to_the_same_result(self):
        first, result = fight(self.player, ticks=100)
        self.player.send("watch_replay", replay=result["replay"])
        messages = self.player.read_through("replay_state", playing=False)
        state, field, snapshot, *deltas, ending, last = messages
        self.assertEqual(state, {"op": "replay_state", "replay": result["replay"], "tick": 0, "length": result["tick"],
                                 "playing": True, "speed": 100, "seeking": False,
                                 "result": {key: result[key] for key in result if key != "op"}})
        self.assertEqual((field["op"], field["map"], field["rules"]), ("take_field", "long-meadow", "fair"))
        self.assertEqual((snapshot, ending), (first, result))
        self.assertEqual((deltas[-1]["op"], deltas[-1]["tick"], last["tick"]), ("delta", result["tick"], result["tick"]))
        self.player.send("leave_room")
        self.player.expect("left")

    def test_a_replay_opens_before_it_has_reached_the_disk(self):
        self.server.replays.rmdir()
        self.server.replays.write_text("in the way")
        result = fight(self.player)[1]
        self.player.send("watch_replay", replay=result["replay"])
        self.assertEqual(self.player.expect("result"), result)
        wait_for(lambda: "replay_not_saved_yet" in self.server.log())
        self.server.replays.unlink()

    def test_the_list_is_newest_first_and_leaves_out_private_rooms(self):
        self.assertEqual(listed(self.player), {"op": "replays", "offset": 0, "total": 0, "replays": []})
        older, secret, newer = self.stored(room="<b>"), self.stored(private=True), self.stored(room="Second")
        os.utime(older, (0, 0))
        replays = listed(self.player)["replays"]
        self.assertEqual([entry["replay"] for entry in replays], [newer.stem, older.stem])
        expected = {"room": "<b>", "title": "Long Meadow", "winner": "attacker", "winner_slot": 2, "playable": True}
        self.assertEqual({key: replays[1][key] for key in expected}, expected)
        self.assertEqual(replays[1]["players"][0], "Ann")
        self.player.send("watch_replay", replay=secret.stem)
        self.player.expect("result", replay=secret.stem)

    def test_the_list_follows_the_folder_and_has_pages(self):
        path = self.stored()
        self.assertEqual(listed(self.player)["total"], 1)
        for copy in range(60):
            shutil.copy(path, self.server.replays / f"copy-{copy}.tyr")
        path.unlink()
        (self.server.replays / "damaged.tyr").write_text("TYRP")
        pages = [listed(self.player, offset) for offset in (0, 50, 4000000000)]
        self.assertEqual([(page["total"], len(page["replays"])) for page in pages], [(60, 50), (60, 10), (60, 0)])
        self.assertEqual({entry["replay"] for page in pages for entry in page["replays"]},
                         {f"copy-{copy}" for copy in range(60)})

    def test_names_are_never_paths_and_bad_files_are_explained(self):
        path = self.stored()
        shutil.copy(path, self.server.folder / "outside.tyr")
        (self.server.replays / "damaged.tyr").write_bytes(path.read_bytes()[:-9])
        os.mkfifo(self.server.replays / "pipe.tyr")
        for name, code in {"../outside": "no_such_replay", f"./{path.stem}": "no_such_replay", "pipe": "no_such_replay",
                           "absent": "no_such_replay", "damaged": "unplayable"}.items():
            self.player.send("watch_replay", replay=name)
            error = self.player.expect("error", code=code, refused="watch_replay", fatal=False)
            self.assertNotIn(str(self.server.folder), error["message"])

    def test_viewers_are_capped_and_a_place_comes_free(self):
        name = self.stored().stem
        viewers = [self.server.player() for _ in range(3)]
        for viewer, answer in zip(viewers, ("snapshot", "snapshot", "error")):
            viewer.send("watch_replay", replay=name)
            last = viewer.expect(answer)
        self.assertEqual((last["code"], last["fatal"]), ("server_full", False))
        viewers[0].send("leave_room")
        viewers[0].expect("left")
        viewers[2].send("watch_replay", replay=name)
        viewers[2].expect("snapshot")


class Seeking(WebTest):
    def test_a_tick_looks_the_same_however_it_is_reached(self):
        player = self.serve(*FAST).player()
        player.start_battle()
        player.send("charge")
        result = player.expect("result")
        player.send("leave_room")
        player.send("watch_replay", replay=result["replay"])
        player.expect("snapshot")
        player.send("replay_control", action="pause")
        player.expect("replay_state", playing=False)

        def seek(tick):
            player.send("replay_control", action="seek", value=tick)
            return player.read_through("replay_state", seeking=False)

        middle = result["tick"] // 2
        forwards = seek(middle)
        self.assertEqual([(m["op"], m["tick"]) for m in forwards],
                         [("replay_state", middle), ("snapshot", middle), ("replay_state", middle)])
        self.assertEqual(seek(4000000000)[2], result)
        self.assertEqual(seek(middle), forwards)
        self.assertEqual(seek(0)[1]["tick"], 0)
        self.assertEqual(seek(middle), forwards)
