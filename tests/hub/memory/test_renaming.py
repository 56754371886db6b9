async def test_a_name_that_was_changed_is_shown_nowhere(hub):
    job = await hub.alpha.ingest("The capstan is rusty.\n\n" + "Filler. " * 40_000, filename="layoffs `2031`.txt")
    await hub.alpha.ok("PATCH", f"/v1/artifacts/{job['artifactId']}", {"filename": r"plan \1.txt"})
    await hub.alpha.share(job, "shared")

    (hit,) = await hub.beta.search("capstan")
    timeline = await hub.beta.get("/v2/memory/timeline")
    assert hit["title"].startswith(r"plan \1.txt, pages 1-")
    assert hit["title"] in [note["title"] for note in timeline["items"]]
    assert "layoffs" not in str([hit, timeline, await hub.beta.get("/v2/memory/wakeup"), await hub.beta.text(job)])
    assert (await hub.beta.found("layoffs"), await hub.beta.found("plan")) == ([], [hit["id"]])
