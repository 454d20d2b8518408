"""True statements that share hardly a word with their evidence. They are model-written, for this project.

The public corpora have almost none, since their answers were written with the passage in view. Without these,
the fit would learn to disbelieve the inference model wherever the words see nothing.
"""

import dpl
from dpl.data.corpus import Corpus

# The evidence; a question, if there is one; and the answer or claim.
PARAPHRASES = (
    ("The vessel sank off the coast.", "", "A ship went down at sea."),
    ("Admission is free for pupils.", "", "Schoolchildren do not pay to get in."),
    ("The council postponed the vote.", "", "A decision was delayed."),
    ("Smoking is prohibited on the premises.", "", "You may not light a cigarette in the building."),
    ("Her father passed away in the spring.", "", "A parent died."),
    ("Revenue doubled over the period.", "", "Income grew a lot."),
    ("The drug lowered blood pressure in most patients.", "", "The medicine helped against hypertension."),
    ("Keep the device away from water.", "", "Do not get it wet."),
    ("The attorney declined to comment.", "", "A lawyer would not say anything."),
    ("Either party may terminate this agreement.", "", "Both sides can end the contract."),
    ("The bridge collapsed in the earthquake.", "", "A tremor destroyed a crossing."),
    ("Passengers must show identification.", "", "Travellers have to prove who they are."),
    ("The novel was a commercial failure.", "", "The book sold badly."),
    ("Bats hunt after dark.", "", "Some animals look for food at night."),
    ("He purchased a second-hand automobile.", "", "A man bought a used car."),
    ("The lecture was cancelled owing to illness.", "", "A talk did not happen because someone was sick."),
    ("Staff are entitled to paid leave.", "", "Employees get holidays with salary."),
    ("The battery recharges within minutes.", "", "Powering it up again is quick."),
    ("Thieves made off with the jewellery.", "", "Valuables were stolen."),
    ("The twins resemble each other closely.", "", "Two siblings look alike."),
    ("Your data is erased when the account closes.", "", "We delete personal information once you leave."),
    ("The trail is steep and exhausting.", "", "It is a hard climb."),
    ("The match was abandoned because of a downpour.", "Why did play stop?", "Heavy rain"),
    ("The girl wept when her puppy ran off.", "How did the child feel?", "Sad"),
    ("The lease expires in twelve months.", "How long does the rental last?", "One year"),
    ("The surgeon operated on the boy.", "Who treated the child?", "A doctor"),
    ("They travelled to the island by ferry.", "How did the group get there?", "On a boat"),
    ("The cottage was gutted by a blaze.", "What ruined the house?", "Fire"),
    ("She dines at noon.", "When does the woman eat?", "In the middle of the day"),
    ("The farmer keeps cattle.", "What animals does he own?", "Cows"),
    ("The tablets can cause drowsiness.", "Are there side effects?", "The pills may make you sleepy."),
    ("Shipping is complimentary.", "What does delivery cost?", "You pay nothing for it."),
    ("The mayor stepped down amid a scandal.", "What became of the town's leader?", "That person resigned."),
    ("Press and hold the key to mute the set.", "How do I silence the TV?", "Keep the button pushed down."),
    ("The harvest failed after months of drought.", "Why was food short?", "Crops died for lack of rain."),
    ("Pets are welcome in all rooms.", "Can I bring my dog?", "Animals are allowed."),
    ("The troops retreated at dawn.", "What did the army do?", "Soldiers pulled back early in the morning."),
    ("The warranty excludes accidental damage.", "What if I drop it?", "The guarantee will not cover that."),
    ("The orchestra received a standing ovation.", "How did the concert go?", "The audience loved it."),
    ("Rents have soared in the capital.", "What about housing?", "Living in the city got more expensive."),
)


def paraphrases() -> Corpus:
    rows = [{"sentences": [text], "questions": [{"question": q, "answer": a}]} for text, q, a in PARAPHRASES]
    return dpl.load(rows, language="en")
