# Every voxel of the paper's subjects, trained on 83 stories with the field's standard features.
# Downloads 67 GB of fMRI. For less, list fewer subjects or stories.
name: lebel-stories

dataset:
  source: ds003020
  subjects: [UTS01, UTS02, UTS03]
  test_story: wheretheressmoke
  stories: [
    adollshouse, adventuresinsayingyes, afatherscover, againstthewind, alternateithicatom,
    avatar, backsideofthestorm, becomingindian, beneaththemushroomcloud, birthofanation,
    bluehope, breakingupintheageofgoogle, buck, catfishingstrangerstofindmyself, cautioneating,
    christmas1940, cocoonoflove, comingofageondeathrow, exorcism, eyespy, firetestforlove, food,
    forgettingfear, fromboyhoodtofatherhood, gangstersandcookies, goingthelibertyway,
    goldiethegoldfish, golfclubbing, gpsformylostidentity, hangtime, haveyoumethimyet,
    howtodraw, ifthishaircouldtalk, inamoment, itsabox, jugglingandjesus, kiksuya,
    leavingbaghdad, legacy, life, lifeanddeathontheoregontrail, lifereimagined, listo,
    mayorofthefreaks, metsmagic, mybackseatviewofagreatromance, myfathershands,
    myfirstdaywiththeyankees, naked, notontheusualtour, odetostepfather, onlyonewaytofindout,
    penpal, quietfire, reachingoutbetweenthebars, shoppinginchina, singlewomanseekingmanwich,
    sloth, souls, stagefright, stumblinginthedark, superheroesjustforeachother, sweetaspie,
    swimmingwithastronauts, thatthingonmyarm, theadvancedbeginner, theclosetthatateeverything,
    thecurse, thefreedomridersandme, theinterview, thepostmanalwayscalls, theshower,
    thetiniestbouquet, thetriangleshirtwaistconnection, threemonths, thumbsup, tildeath,
    treasureisland, undertheinfluence, vixenandtheussr, waitingtogo, whenmothersbullyback,
    wheretheressmoke, wildwomenanddancingqueens
  ]

models:
  - openai-community/gpt2

in_context:
  layer8: {layers: 8}
controls: [random, word_rate, position, shifted]

directions: [encoding]
protocols: [heldout_story]
