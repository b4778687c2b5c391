from .browser.labelling import label_on_a_page as label_on_a_page
from .explaining import Explanation as Explanation
from .reviewing import Review as Review
