# A study of captions from fMRI, stage by stage.


include: "names.smk"
include: "sizes.smk"
include: "../shared.smk"
include: "data.smk"
include: "models.smk"
include: "report.smk"


TARGETS = [*rules.caption_report.output, *expand(rules.caption_new.output, subject=SOURCES.new)]
SHOWN, ON_REQUEST = rules.caption_report.input, ()
