# The parts of the demo's made-up scenes, by category. A bar parts wordings of one meaning.
animal:
  things: [dog | puppy, cat | kitten, horse | pony, sheep | lamb, bird | sparrow, bear, goat, fox]
  looks: [brown, white, black, small | little, large | big]
  actions: [running | racing, sleeping | lying asleep, eating | feeding, standing | waiting]
  places:
    - in a field | in a grassy meadow
    - near a fence | by a wooden fence
    - under a tree | beneath the branches
    - in the snow | on snowy ground
    - by a river | at the edge of a stream
vehicle:
  things: [bus | coach, truck | lorry, car, train | locomotive, motorcycle | motorbike, tractor]
  looks: [red, blue, yellow, old | rusty, new | shiny]
  actions: [parked | stopped, moving fast | speeding, turning | making a turn, being washed]
  places:
    - on a bridge | on top of a bridge
    - in a city | among tall buildings
    - at a station | outside a station
    - in the rain | on a wet day
    - at night | after dark
person:
  things: [man | gentleman, woman | lady, boy | lad, girl, farmer, cook | chef]
  looks: [young, tall, smiling | happy, tired | weary]
  actions:
    - reading a book | looking at a book
    - flying a kite | holding a kite
    - throwing a ball | playing with a ball
    - riding a bicycle | cycling
    - talking on a phone | making a call
  places:
    - in a park | on the grass of a park
    - on a beach | by the sea
    - on a street | beside a road
    - in a garden | among flowers
food:
  things: [pizza, sandwich | roll, cake, salad, pie | tart, loaf of bread | loaf]
  looks: [fresh, huge | giant, tiny, half eaten]
  actions: [cut in slices | sliced, served with fruit | next to some fruit, topped with nuts]
  places:
    - on a plate | on a round dish
    - in a box | inside a carton
    - on a kitchen counter | in a kitchen
    - at a picnic | on a picnic blanket
furniture:
  things: [sofa | couch, bed, desk | writing table, chair | seat, shelf | bookcase]
  looks: [wooden, green, grey, modern, antique]
  actions: [covered with books | piled with books, holding a lamp | with a lamp, left empty]
  places:
    - by a window | under a window
    - in a corner | in the corner of a room
    - near a fireplace | beside the fire
    - in an office | at a workplace
