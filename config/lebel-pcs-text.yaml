# Continuous text from real fMRI: 200 principal components of each subject, and 55 training stories.
name: lebel-pcs-text

dataset:
  source: lebel-pcs
  subjects: [UTS01, UTS02, UTS03]
  test_story: wheretheressmoke
  stories:
    - adollshouse
    - adventuresinsayingyes
    - afatherscover
    - alternateithicatom
    - avatar
    - backsideofthestorm
    - birthofanation
    - bluehope
    - buck
    - catfishingstrangerstofindmyself
    - christmas1940
    - cocoonoflove
    - exorcism
    - eyespy
    - food
    - fromboyhoodtofatherhood
    - gangstersandcookies
    - goingthelibertyway
    - golfclubbing
    - hangtime
    - haveyoumethimyet
    - howtodraw
    - ifthishaircouldtalk
    - inamoment
    - itsabox
    - jugglingandjesus
    - legacy
    - life
    - lifeanddeathontheoregontrail
    - listo
    - mayorofthefreaks
    - mybackseatviewofagreatromance
    - naked
    - notontheusualtour
    - odetostepfather
    - quietfire
    - shoppinginchina
    - sloth
    - souls
    - stagefright
    - stumblinginthedark
    - superheroesjustforeachother
    - swimmingwithastronauts
    - thatthingonmyarm
    - theadvancedbeginner
    - theclosetthatateeverything
    - theinterview
    - thepostmanalwayscalls
    - thetiniestbouquet
    - threemonths
    - thumbsup
    - tildeath
    - undertheinfluence
    - vixenandtheussr
    - wheretheressmoke
    - wildwomenanddancingqueens

models:
  - distilbert/distilgpt2
representations: []
in_context:
  context: {layers: 4, context: 32}

directions: encoding
ridge: {components: 256}
text: true
